from probcalc.cli import main

raise SystemExit(main())
