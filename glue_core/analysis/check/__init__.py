"""Is a score usual for its backbone, and why might it differ from a paper's?"""
