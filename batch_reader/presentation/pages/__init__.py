"""What the owners' pages and the admin show. Both render it with the same templates.

`batch_list`, `batch`, `item_list` and `item` are a page each. The other modules are shared.
"""
