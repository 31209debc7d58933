/* What pd-symbolize needs to tell that Python ran without naming its functions. */
#ifndef PD_PYTHON_H
#define PD_PYTHON_H

#define PYTHON_INTERPRETER "_PyEval_EvalFrameDefault"
#define PYTHON_FLAG "run Python 3.12 or later with -X perf"

#endif
