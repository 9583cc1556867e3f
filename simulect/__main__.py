from simulect.cli import main

main()
