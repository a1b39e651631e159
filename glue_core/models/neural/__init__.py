"""The paper's baseline family: frozen encoders and BiLSTMs, with a trained head a task."""
