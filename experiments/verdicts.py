"""How often every column of a table with needed, duplicated and noise columns gets its verdict."""

import autonn
from testkit.verdicts import right_verdicts, table_with_copies

if __name__ == "__main__":
    right = [
        right_verdicts(autonn.search(table_with_copies(s), random_state=s, effort="quick"))
        for s in range(1, 11)
    ]
    print(f"All ten verdicts were right in {sum(right)} of {len(right)} seeds.")
