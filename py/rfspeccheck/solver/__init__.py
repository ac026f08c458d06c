"""The linear algebra and the search that every fit is made with."""
