"""Works out which cells a study has, which can run, and which still need samples."""
