"""The strategies of the literature, each as its source describes it."""
