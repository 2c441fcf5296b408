// The rows of the SAT paper's tables, and the two recipes that they are trained with.

local sat = import "../sat_trec6.jsonnet";

// Each data set has its own pre-training run, so that none reads another's dev or test rows.
local host(name, config, syntax) = config {
  local suffix = if self.data == "trec6-asr" then "" else "_" + self.data,
  size:: "",
  pretrained:: "runs/%s_pretraining%s%s/encoder" % [name, self.size, suffix],
  syntax:: syntax,
};

{
  methods:: {
    backbone: sat { syntax:: false },
    attention: sat { mask:: "full", fuser:: "none" },
    mask: sat { fuser:: "none" },
    sat: sat,

    add: sat { fuser:: "add" },
    leam: sat { fuser:: "leam" },
    aimnet: sat { fuser:: "aimnet" },
    sknet: sat { fuser:: "sknet" },
    gate: sat { fuser:: "gate" },

    // SAT with DCFM, on other trees.
    random_trees: sat { parser:: { type: "random" } },
    full_mask: sat { mask:: "full" },
    with_children: sat { mask:: "ancestors_and_children" },
    // Needs: allennlp-slu setup --parser en_core_web_lg
    large_parser: sat { parser:: { type: "spacy", model: "en_core_web_lg" } },
    // Needs composition/biaffine_parser_atis.jsonnet to be trained.
    biaffine_parser: sat {
      parser:: { type: "allennlp", archive_file: "runs/biaffine_parser_atis/model.tar.gz" },
    },
    // The paper's own setting. A live system has no clean text to parse.
    clean_parse_not_live: sat { dataset_reader+: { parse_transcript: true } },

    // These need their pre-training runs.
    spokencse: host("spokencse", import "../asr/spokencse.jsonnet", false),
    spokencse_sat: host("spokencse", import "../asr/spokencse.jsonnet", true),
    phoneme_bert: host("phoneme_bert", import "../asr/phoneme_bert.jsonnet", false),
    phoneme_bert_sat: host("phoneme_bert", import "../asr/phoneme_bert.jsonnet", true),
    capubert: host("capubert", import "../asr/capubert.jsonnet", false),

    sg_net: import "../comparators/sg_net.jsonnet",
    syntax_bert: import "../comparators/syntax_bert.jsonnet",
    k_san: import "../comparators/k_san.jsonnet",
    bert_sim: import "../comparators/bert_sim.jsonnet",
  },

  // The paper trains base-sized encoders for 10 epochs. It tried batch sizes of 32, 64 and 128, and
  // gives no learning rate. It parses the clean text, which these rows do only if their name says so.
  roberta:: { encoder:: "FacebookAI/roberta-base", epochs:: 10 },
  bert:: { encoder:: "google-bert/bert-base-uncased", epochs:: 10 },
  small:: {
    encoder:: "sentence-transformers/all-MiniLM-L6-v2",
    // Dev accuracy on TREC6 levels off after two. The others have rare classes, which take longer.
    epochs:: { "trec6-asr": 2, "trec50-asr": 4, "atis-asr": 3 }[self.data],
    bfloat16:: true,
    size:: "_small",
  },

  // The named methods on the ASR transcripts of `data`.
  rows(data, names, recipe):: {
    [name]: $.methods[name] + { data:: data + "-asr" } + recipe
    for name in names
  },
}
