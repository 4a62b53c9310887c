"""Playing games, or playing saved ones again, with every decision judged."""
