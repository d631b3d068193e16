"""What changed: compare the vault with the journal, and record the difference.

Any process may scan at any time. File events only ask for a scan; the scan decides.
"""
