// Co-guiding Net, trained as its reference's code trains it.
(import "../co_guiding.jsonnet") + { as_reference:: true }
