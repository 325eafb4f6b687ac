"""What every stage uses: errors, files, decoding, settings, workers and matrices."""
