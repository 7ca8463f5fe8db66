from bipoco_cli.main import main

main()
