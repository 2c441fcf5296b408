// GL-GIN, trained as its reference's code trains it.
(import "../gl_gin.jsonnet") + { as_reference:: true }
