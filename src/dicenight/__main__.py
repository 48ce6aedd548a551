from dicenight.cli.main import main

main()
