"""The catalogue of models, their encoders, and the forms in which fitted ones are stored."""
