"""The parts that the `Coatcheck` construct is made of."""
