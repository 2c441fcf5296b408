// GISCo, trained as its reference's code trains it.
(import "../gisco.jsonnet") + { as_reference:: true }
