from autohop.cli.main import main

main()
