"""Running resumable jobs, in this process or on Ray. Sweeps, rankings and the suite use them."""
