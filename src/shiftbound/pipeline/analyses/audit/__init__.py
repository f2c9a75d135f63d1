"""What a label buys: audits played out on labelled targets, beside uniform sampling."""
