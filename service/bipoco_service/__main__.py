"""`python -m bipoco_service`: the process that `bipoco gateway` keeps running."""

if __name__ == "__main__":  # Helper processes import this module too, and need none of the server.
    from bipoco_service.server import main

    main()
