from wantads.cli.main import main

main()
