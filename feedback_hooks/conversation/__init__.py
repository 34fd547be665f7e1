"""What people and agents say to each other: `say`, the commands of a thread, `show` and `inbox`."""
