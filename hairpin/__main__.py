from hairpin.cli import main

main()
