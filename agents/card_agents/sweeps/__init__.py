"""Many runs, or one large evaluation, on many cores or machines."""
