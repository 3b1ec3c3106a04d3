"""The text workload's own routes."""

from coatcheck.access.caller import Caller
from coatcheck.workloads.text import WORKLOAD
from coatcheck_lambdas.http.replies import Reply
from coatcheck_lambdas.http.request import Request
from coatcheck_lambdas.http.route import Router
from coatcheck_lambdas.http.submit_options import SubmitAndWaitHeaders
from coatcheck_lambdas.routes.submits import ERRORS, REPLIES, submit_job
from coatcheck_lambdas.workloads.text import codebooks

router = Router()
router.routes += codebooks.router.routes


@router.route("POST", "/jobs", REPLIES, errors=ERRORS, headers=SubmitAndWaitHeaders, submits=WORKLOAD.name)
def submit_survey(request: Request, caller: Caller) -> Reply:
    """Submit a text analysis."""
    return submit_job(request, caller, WORKLOAD.name)
