"""What a pipeline is made of: the installed plugins, and the stages that are built from them."""
