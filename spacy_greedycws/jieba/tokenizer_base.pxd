# Nothing is shared: this file marks tokenizer_base.py as an extension.
