@echo off
rem Windows starts an MCP server without Git Bash, and finds this file in place of the script beside it.
setlocal
set "program=%LOCALAPPDATA%\pawl\bin\pawl.exe"
if defined PAWL_HOME set "program=%PAWL_HOME%\bin\pawl.exe"
if exist "%program%" goto run
rem Only PATH is searched: a bare name would also find a file of the project.
for %%p in (pawl.exe) do set "program=%%~$PATH:p"
if defined program goto run
echo No pawl.exe was found. Get pawl, and run `pawl install claude-code` once. 1>&2
exit /b 127
:run
"%program%" %*
