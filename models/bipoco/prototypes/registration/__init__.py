"""Find the instances of a prototype in a recording, and lay it over each."""
