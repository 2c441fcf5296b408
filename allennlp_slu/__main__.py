from allennlp_slu.commands.main import main

if __name__ == "__main__":
    raise SystemExit(main())
