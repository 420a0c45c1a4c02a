"""Every command, declared once and the same on every platform. There is a module for each group.

Clients import these modules for the declarations, so they stay light: no asyncio and no adapter.
"""
