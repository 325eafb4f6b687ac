"""Tables for people to work in: the sheet from `audit`, and a user's own table with the answers added."""
