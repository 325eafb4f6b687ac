"""What all tables share, whatever their file format: finding the header, the text and the category."""
