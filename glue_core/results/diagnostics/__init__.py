"""Which kinds of example do models get wrong?"""
