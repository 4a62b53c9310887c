"""Running resumable jobs, in this process or on Ray. Sweeps and the suite are made of them."""
