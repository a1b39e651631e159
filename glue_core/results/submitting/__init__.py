"""What do these results score, and what did saving, editing or removing them do?"""
