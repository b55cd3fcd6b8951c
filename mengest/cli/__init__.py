"""The command line: arguments in, one library call, exit status out."""
