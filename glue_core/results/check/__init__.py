"""Are these scores usual?"""
