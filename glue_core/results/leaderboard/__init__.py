"""Where does each model stand?"""
