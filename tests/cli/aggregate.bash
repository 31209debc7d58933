# Input for the tests of pd-aggregate.

# 100 in all: work recurses, and calls leaf, which main calls too.
profile() {
	sample app 40 'main;work;leaf'
	sample app 10 'main;work;work;leaf'
	sample app 20 'main;work'
	sample app 25 'main;leaf'
	sample app 5 'main'
}
