"""What only the files of earlier releases need. Nothing imports it until such a file is opened."""
