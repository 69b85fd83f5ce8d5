# Files that are installed, or compiled into the programs as resources.
