"""A file or folder for each job that is built on the four stages."""
