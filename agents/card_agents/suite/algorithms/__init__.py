"""The reference learners. Like a user's, each is `train(task, seed)` in a file of its own."""
