from ermcheck.cli.app import app

app(prog_name="ermcheck")
