from ex4py.cli import main

raise SystemExit(main())
