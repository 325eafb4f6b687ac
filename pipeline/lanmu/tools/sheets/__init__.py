"""Writing tables for people to work in, such as a user's own table with the answers added."""
