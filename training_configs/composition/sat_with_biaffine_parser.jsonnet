// The quickstart with trees from a parser of your own. Train biaffine_parser.jsonnet first.
(import "../quickstart.jsonnet") + {
  parser:: { type: "allennlp", archive_file: "runs/biaffine_parser/model.tar.gz" },
}
