"""What should a reader know of one model?"""
