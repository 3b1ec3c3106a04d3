"""The CDK constructs, the bundling and the local stack."""

import os

# CDK works on Node 20, but opens with a banner about it.
os.environ.setdefault("JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION", "20")
