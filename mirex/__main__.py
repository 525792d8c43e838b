from mirex.cli.main import main

main()
