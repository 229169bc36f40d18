"""What was sold: eligibility, pacing and billing. No I/O, and each refusal has a reason."""
