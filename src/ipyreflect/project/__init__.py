"""Projects: a model, its data and its results as one JSON file. docs/projects.md has the format."""
